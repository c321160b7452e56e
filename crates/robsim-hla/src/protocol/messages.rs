//! The calls and callbacks that robsim knows.
//!
//! Their numbers and fields: Reprinted with permission from IEEE 1516.1(TM)-2025.

use super::protobuf::{Absent, Field, Message, Set, choices, chosen, messages, put_bytes, read_fields, write_fields};

messages! {
    /// Any handle, logical time or interval. Only an RTI knows what its own handles mean.
    Handle { data: Vec<u8> }
    Value { attribute: Handle, bytes: Vec<u8> }
    File { name: String, content: Vec<u8> }
    /// One of the three.
    Module { file: File, archive: Vec<u8>, url: String }
    Exception { name: String, details: String }
    Joined { federate: Handle, time_type: String }
    Listed { federation: String, time_type: String }
    MaybeTime { is_valid: u64, time: Handle }
    Empty {}
}

pub type Handles = Set<Handle>;
pub type Values = Set<Value>;
pub type Tag = Vec<u8>;

pub const FLOAT_TIME: &str = "HLAfloat64Time";
pub const INTEGER_TIME: &str = "HLAinteger64Time";

/// What becomes of the things of a federate that resigns.
pub mod resign {
    pub const DIVEST: u64 = 0;
    pub const DELETE: u64 = 1;
    pub const CANCEL: u64 = 2;
    pub const DELETE_THEN_DIVEST: u64 = 3;
    pub const CANCEL_DELETE_DIVEST: u64 = 4;
    pub const NOTHING: u64 = 5;
}

choices! {
    /// From a federate to its RTI.
    Call {
        1 Connect {}
        2 ConnectWithCredentials {}
        3 ConnectWithConfiguration {}
        4 ConnectWithBoth {}
        5 Disconnect {}
        6 Create { federation: String, module: Module }
        7 CreateWithTime { federation: String, module: Module, time_type: String }
        8 CreateWithModules { federation: String, modules: Set<Module> }
        9 CreateWithModulesAndTime { federation: String, modules: Set<Module>, time_type: String }
        12 Destroy { federation: String }
        13 ListFederations {}
        15 Join { kind: String, federation: String }
        16 JoinWithModules { kind: String, federation: String, modules: Set<Module> }
        17 JoinWithName { name: String, kind: String, federation: String }
        18 JoinWithNameAndModules { name: String, kind: String, federation: String, modules: Set<Module> }
        19 Resign { action: u64 }
        20 RegisterPoint { label: String, tag: Tag }
        22 AchievePoint { label: String, has_succeeded: u64 }
        35 Publish { class: Handle, attributes: Handles }
        36 Unpublish { class: Handle }
        43 Subscribe { class: Handle, attributes: Handles }
        47 Unsubscribe { class: Handle }
        56 ReserveName { name: String }
        60 Register { class: Handle }
        61 RegisterWithName { class: Handle, name: String }
        62 Update { object: Handle, values: Values, tag: Tag }
        63 UpdateWithTime { object: Handle, values: Values, tag: Tag, time: Handle }
        68 Delete { object: Handle, tag: Tag }
        71 RequestUpdate { object: Handle, attributes: Handles, tag: Tag }
        72 RequestClassUpdate { class: Handle, attributes: Handles, tag: Tag }
        78 Divest { object: Handle, attributes: Handles, tag: Tag }
        79 OfferToDivest { object: Handle, attributes: Handles, tag: Tag }
        80 ConfirmDivestiture { object: Handle, attributes: Handles, tag: Tag }
        81 Acquire { object: Handle, attributes: Handles, tag: Tag }
        82 AcquireIfAvailable { object: Handle, attributes: Handles, tag: Tag }
        83 DenyRelease { object: Handle, attributes: Handles, tag: Tag }
        84 DivestIfWanted { object: Handle, attributes: Handles, tag: Tag }
        87 QueryOwnership { object: Handle, attributes: Handles }
        88 IsOwned { object: Handle, attribute: Handle }
        89 EnableRegulation { lookahead: Handle }
        90 DisableRegulation {}
        91 EnableConstrained {}
        92 DisableConstrained {}
        93 RequestAdvance { time: Handle }
        98 EnableAsynchronousDelivery {}
        100 QueryGalt {}
        101 QueryTime {}
        124 GetFederate { name: String }
        125 GetFederateName { federate: Handle }
        126 GetClass { name: String }
        128 GetKnownClass { object: Handle }
        129 GetObject { name: String }
        130 GetObjectName { object: Handle }
        131 GetAttribute { class: Handle, name: String }
        141 GetTransport { name: String }
    }
}

choices! {
    /// From an RTI to a federate.
    Callback {
        1 ConnectionLost { cause: String }
        2 Federations { all: Set<Listed> }
        5 Resigned { cause: String }
        6 PointRegistered { label: String }
        7 PointRefused { label: String, reason: u64 }
        8 PointAnnounced { label: String, tag: Tag }
        9 Synchronised { label: String, failed: Handles }
        26 NameReserved { name: String }
        27 NameRefused { name: String }
        30 Discover { object: Handle, class: Handle, name: String, producer: Handle }
        31 Reflect { object: Handle, values: Values, tag: Tag, transport: Handle, producer: Handle }
        32 ReflectWithTime {
            object: Handle, values: Values, tag: Tag, transport: Handle, producer: Handle, regions: Absent,
            time: Handle, is_sent_timed: u64, is_received_timed: u64
        }
        37 Remove { object: Handle, tag: Tag, producer: Handle }
        38 RemoveWithTime { object: Handle }
        41 Provide { object: Handle, attributes: Handles, tag: Tag }
        49 Offered { object: Handle, attributes: Handles, tag: Tag }
        50 ConfirmationWanted { object: Handle, attributes: Handles, tag: Tag }
        51 Acquired { object: Handle, attributes: Handles, tag: Tag }
        52 Unavailable { object: Handle, attributes: Handles, tag: Tag }
        53 ReleaseWanted { object: Handle, attributes: Handles, tag: Tag }
        55 OwnedBy { object: Handle, attributes: Handles, owner: Handle }
        56 NotOwned { object: Handle, attributes: Handles }
        58 RegulationEnabled { time: Handle }
        59 ConstrainedEnabled { time: Handle }
        61 Grant { time: Handle }
    }
}

impl Handle {
    pub fn of_time(time: f64) -> Self {
        Self { data: time.to_be_bytes().into() }
    }

    pub fn as_time(&self) -> Option<f64> {
        self.data[..].try_into().ok().map(f64::from_be_bytes)
    }
}

impl Exception {
    pub fn new(name: &str, details: impl Into<String>) -> Self {
        Self { name: name.into(), details: details.into() }
    }
}

/// What a service gives back: the message whose first field is its result, if it has one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply(Vec<u8>);

impl Reply {
    pub fn of(result: &impl Field) -> Self {
        let mut own = Vec::new();
        result.put(1, &mut own);
        Self(own)
    }

    pub fn result<T: Field + Default>(&self) -> Option<T> {
        let mut own = T::default();
        read_fields(&mut [&mut own], &self.0).map(|()| own)
    }

    /// The envelope that answers the call of this number.
    pub(crate) fn encode(call: u32, outcome: &Result<Self, Exception>) -> Vec<u8> {
        let mut out = Vec::new();
        match outcome {
            Ok(own) => put_bytes(call + 1, &own.0, &mut out),
            Err(own) => own.put(1, &mut out),
        }
        out
    }

    pub(crate) fn decode(envelope: &[u8]) -> Option<Result<Self, Exception>> {
        let (mut exception, (number, bytes)) = (Exception::default(), chosen(envelope)?);
        if number == 1 { exception.read(bytes).map(|()| Err(exception)) } else { Some(Ok(Self(bytes.into()))) }
    }
}
