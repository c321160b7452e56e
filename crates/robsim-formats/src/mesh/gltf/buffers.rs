//! The numbers of a glTF file: in its binary chunk, in base 64, or in files beside it.

use std::borrow::Cow;
use std::path::Path;

use crate::lookup::unescaped;
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use robsim_base::{Diagnostic, Source, limits};

use super::item;
use super::schema::Document;
use crate::mesh::{beside, beyond_limit, damaged};

type Decode = fn(&[u8]) -> f64;

pub(super) struct Buffers<'a>(Vec<Cow<'a, [u8]>>);

/// What an accessor describes, known to lie within its buffer.
pub(super) struct Array<'a> {
    pub count: usize,
    bytes: &'a [u8],
    stride: usize,
    size: usize,
    decode: Decode,
    /// The value that stands for 1, if the numbers are fractions.
    full: Option<f64>,
}

impl Array<'_> {
    pub fn get(&self, index: usize, component: usize) -> f64 {
        let value = (self.decode)(&self.bytes[index * self.stride + component * self.size..]);
        self.full.map_or(value, |full| (value / full).max(-1.0))
    }
}

impl<'a> Buffers<'a> {
    pub fn load(path: &Path, document: &Document, chunk: Option<&'a [u8]>) -> Result<Self, Diagnostic> {
        let (mut buffers, mut total) = (Vec::new(), 0);
        for buffer in &document.buffers {
            let Some(address) = &buffer.uri else {
                buffers.push(chunk.unwrap_or_default().into());
                continue;
            };
            let bytes = fetch(path, address)?;
            total += bytes.len() as u64;
            if total > limits::MESH_BYTES {
                return Err(beyond_limit("bytes in its buffers", limits::MESH_BYTES as usize));
            }
            buffers.push(bytes.into());
        }
        Ok(Self(buffers))
    }

    /// Accessor `index`, with `width` numbers in each element.
    pub fn array(&self, document: &Document, index: usize, width: usize) -> Result<Array<'_>, Diagnostic> {
        let accessor = item(&document.accessors, index, "accessor")?;
        let Some(view) = accessor.buffer_view.filter(|_| accessor.sparse.is_none()) else {
            return Err(Diagnostic::error(format!("accessor {index} is sparse or compressed, which is not read"))
                .remedy("export it without sparse accessors or compression"));
        };
        let (size, full, decode): (usize, f64, Decode) = match accessor.component_type {
            5120 => (1, 127.0, |b| (b[0] as i8).into()),
            5121 => (1, 255.0, |b| b[0].into()),
            5122 => (2, 32767.0, |b| i16::from_le_bytes([b[0], b[1]]).into()),
            5123 => (2, 65535.0, |b| u16::from_le_bytes([b[0], b[1]]).into()),
            5125 => (4, 1.0, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            5126 => (4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            other => return Err(damaged(format!("{other} is no component type"))),
        };
        let view = item(&document.buffer_views, view, "buffer view")?;
        let (count, stride) = (accessor.count, usize::from(view.byte_stride).max(size * width));
        let needed = count.saturating_mul(stride).saturating_sub(stride - size * width);
        let bytes = (item(&self.0, view.buffer, "buffer")?.get(view.byte_offset as usize..))
            .and_then(|rest| rest.get(accessor.byte_offset as usize..view.byte_length as usize)?.get(..needed))
            .ok_or_else(|| damaged(format!("accessor {index} reaches beyond its buffer")))?;
        Ok(Array { count, bytes, stride, size, decode, full: (accessor.normalized && size < 4).then_some(full) })
    }
}

fn fetch(path: &Path, address: &str) -> Result<Vec<u8>, Diagnostic> {
    if let Some(data) = address.strip_prefix("data:") {
        let decoded = data
            .split_once(";base64,")
            .and_then(|(_, text)| BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('=')).ok());
        return decoded.ok_or_else(|| damaged("an embedded buffer is not in base 64"));
    }
    if address.contains("://") {
        return Err(Diagnostic::error(format!("`{address:.80}` is a network address, and only local files are read"))
            .remedy("download it, and name the copy"));
    }
    let bytes = Source::read_bytes(&beside(path, &unescaped(address)), limits::MESH_BYTES)
        .map_err(|fault| fault.remedy("a .gltf file needs its .bin files beside it"))?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Diagnostic::error(format!("`{address}` is a Git LFS pointer")).remedy("run `git lfs pull`"));
    }
    Ok(bytes)
}
