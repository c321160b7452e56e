//! The image server. A frame has a tile for each robot's camera. It is worked out here, and not where the run steps.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jpeg_encoder::{ColorType, Encoder};
use robsim_base::limits;
use robsim_base::listening::Allowance;
use robsim_vision::Exposure;

use super::{Doorway, Wake};

/// From the top left: x and y, and width and height.
pub type Rectangle = [[usize; 2]; 2];

/// With its top left corner in the frame.
pub type Tile = ([usize; 2], Exposure);

pub struct Frame {
    pub size: [usize; 2],
    /// Those that are wanted.
    pub tiles: Vec<Tile>,
}

/// The part that is wanted, unless it is all, and where the frame goes.
type Request = (Option<Rectangle>, SyncSender<Frame>);

pub struct ImageServer {
    doorway: Doorway,
    requests: Receiver<Request>,
}

struct Darkroom {
    requests: Sender<Request>,
    wake: Wake,
    /// One picture is made at a time, so that they take one core at most.
    turn: Mutex<()>,
    kind: u8,
    sends_first: bool,
}

impl Frame {
    /// The size of a part of it, and its pixels. It is black where there is no tile.
    fn develop(self, part: Option<Rectangle>) -> ([usize; 2], Vec<[u8; 3]>) {
        let [corner, size] = part.unwrap_or([[0; 2], self.size]);
        let corner = [0, 1].map(|own| corner[own].min(self.size[own] - 1));
        let size @ [width, height] =
            [0, 1].map(|own| size[own].clamp(1, self.size[own] - corner[own]).min(u16::MAX.into()));
        let mut pixels = vec![[0; 3]; width * height];
        for (at, mut exposure) in self.tiles {
            exposure.develop(usize::MAX);
            let own = exposure.size();
            let [columns, rows] =
                [0, 1].map(|axis| at[axis].max(corner[axis])..(at[axis] + own[axis]).min(corner[axis] + size[axis]));
            for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
                pixels[(y - corner[1]) * width + x - corner[0]] =
                    exposure.picture.colors[(y - at[1]) * own[0] + x - at[0]];
            }
        }
        (size, pixels)
    }
}

/// A raw one is as the UDK's: blue, green and red, in rows that are padded to four bytes.
fn encode(kind: u8, [width, height]: [usize; 2], pixels: &[[u8; 3]]) -> io::Result<Vec<u8>> {
    const QUALITIES: [u8; 5] = [98, 85, 60, 35, 15];
    let mut body = Vec::new();
    if kind == 0 {
        body.extend([width, height].map(|own| (own as u16).to_be_bytes()).as_flattened());
        for row in pixels.chunks(width) {
            body.extend(row.iter().flat_map(|&[red, green, blue]| [blue, green, red]));
            body.resize(body.len().next_multiple_of(4), 0);
        }
    } else {
        let encoder = Encoder::new(&mut body, QUALITIES[usize::from(kind - 1).min(4)]);
        encoder.encode(pixels.as_flattened(), width as u16, height as u16, ColorType::Rgb).map_err(io::Error::other)?;
    }
    Ok([&[kind][..], &(body.len() as u32).to_be_bytes(), &body].concat())
}

impl Darkroom {
    fn picture(&self, part: Option<Rectangle>) -> io::Result<Vec<u8>> {
        let (_turn, (sender, frames)) = (self.turn.lock().unwrap_or_else(PoisonError::into_inner), sync_channel(1));
        self.requests.send((part, sender)).map_err(|_| io::ErrorKind::BrokenPipe)?;
        (self.wake)();
        let (size, pixels) = frames.recv().map_err(io::Error::other)?.develop(part);
        encode(self.kind, size, &pixels)
    }

    /// Anything but a request ends the connection.
    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        const FRAMES: f64 = 100.0;
        stream.set_nodelay(true).and(stream.set_write_timeout(Some(Duration::from_secs(30))))?;
        if self.sends_first {
            stream.write_all(&self.picture(None)?)?;
        }
        let (mut allowance, mut bytes) = (Allowance::new(FRAMES, FRAMES), [0; 16]);
        loop {
            stream.read_exact(&mut bytes[..1])?;
            let part = match bytes[0] {
                b'O' => stream.read_exact(&mut bytes[..1]).map(|()| None)?,
                b'U' => {
                    stream.read_exact(&mut bytes)?;
                    let number = |index: usize| u32::from_be_bytes(bytes.as_chunks().0[index]) as usize;
                    Some([[number(0), number(1)], [number(2), number(3)]])
                }
                b'\r' | b'\n' | 0 => {
                    allowance.spend_waiting(0.1);
                    continue;
                }
                _ => return Ok(()),
            };
            stream.write_all(&self.picture(part)?)?;
            allowance.spend_waiting(1.0);
        }
    }
}

impl ImageServer {
    /// `kind` is the type of its images. With `sends_first`, one goes out on connection.
    pub fn open(listener: TcpListener, (kind, sends_first): (u8, bool), wake: Wake) -> io::Result<Self> {
        let (sender, requests) = channel();
        let darkroom = Arc::new(Darkroom { requests: sender, wake, turn: Mutex::default(), kind, sends_first });
        let doorway = Doorway::open(listener, move |stream| {
            let own = darkroom.clone();
            if Arc::strong_count(&own) <= limits::GUESTS + 1 {
                _ = std::thread::Builder::new().spawn(move || own.serve(&stream));
            }
        })?;
        Ok(Self { doorway, requests })
    }

    pub fn place(&self) -> SocketAddr {
        self.doorway.place
    }

    /// Gives a frame to the connection that waits for one, if any does.
    pub fn answer(&self, frame: impl FnOnce(Option<Rectangle>) -> Frame) {
        self.requests.try_recv().map(|(part, sender)| _ = sender.send(frame(part))).unwrap_or_default();
    }
}
