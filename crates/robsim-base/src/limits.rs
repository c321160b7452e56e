//! Limits on input, all far above real use. `docs/limits.md` lists them for users.

/// Bytes in a scenario, robot or trajectory file.
pub const FILE_BYTES: u64 = 64 << 20;
/// Bytes in a TOML file, whose parser takes many times as much memory.
pub const TOML_BYTES: usize = 8 << 20;
/// Links in one robot.
pub const LINKS: usize = 10_000;
/// Elements and texts in an XML document.
pub const XML_NODES: u32 = 2_000_000;
/// Moving joints in a robot that has a mimic joint, whose forward dynamics costs their cube.
pub const JOINTS_WITH_MIMICS: usize = 1000;
/// Triangles in all the meshes of one robot. The mesh that passes it is the last to be read.
pub const ROBOT_TRIANGLES: usize = 20_000_000;
/// Levels of nesting in an XML document.
pub const NESTING: usize = 200;
/// Bytes in a mesh or CAD file, and in the buffers of a glTF file together.
pub const MESH_BYTES: u64 = 128 << 20;
/// Triangles in one mesh, with every placed copy counted.
pub const TRIANGLES: usize = 2_500_000;
/// Triangles that a CAD file is forecast to give. The gap to [`TRIANGLES`] is room for the forecast's error.
pub const CAD_TRIANGLES: usize = 2_000_000;
/// Nodes and parts that one mesh or CAD file places, with every copy counted.
pub const MESH_PLACEMENTS: usize = 500_000;
/// Tags and attributes in a COLLADA file, values in a glTF file, or entities in a CAD file.
pub const MESH_RECORDS: usize = 2_000_000;
/// Material libraries that are read for one OBJ file.
pub const MATERIAL_LIBRARIES: usize = 16;
/// Bytes in a material library.
pub const MATERIAL_BYTES: u64 = 4 << 20;
/// Attributes of one XML element.
pub const XML_ATTRIBUTES: usize = 500;
/// Bytes that the entities of an XML file expand to. Each use counts 64 more.
pub const ENTITY_BYTES: usize = 16 << 20;
/// Elements, attributes and operations that expanding a xacro file goes through.
pub const XACRO_STEPS: usize = 5_000_000;
/// Bytes of all the elements, texts and lists that expanding a xacro file makes.
pub const XACRO_BYTES: usize = 256 << 20;
/// Levels of elements, macro calls and expressions within each other.
pub const XACRO_DEPTH: usize = 2000;
/// Levels of xacro files that include each other.
pub const XACRO_INCLUDES: usize = 100;
/// Bytes in one xacro expression.
pub const XACRO_EXPRESSION_BYTES: usize = 64 << 10;
/// The degree of a spline in a CAD file.
pub const SPLINE_DEGREE: usize = 25;
/// Separate shells in an IGES file, each of which may be a cavity in any other.
pub const IGES_SHELLS: usize = 10_000;
/// The size of any number in a file, in SI units. Products of a few such numbers still fit an `f64`.
pub const MAGNITUDE: f64 = 1e30;
/// Elements in an MJCF or SDFormat model, with a file counted each time that it is included.
pub const MODEL_ELEMENTS: usize = 500_000;
/// Files opened for the includes of such a model.
pub const MODEL_INCLUSIONS: usize = 10_000;
/// Levels of includes, of default classes, or of models within models.
pub const MODEL_NESTING: usize = 32;
/// Bytes in a name, or in an attribute of a body, a joint, a geom or a default.
pub const MODEL_VALUE_BYTES: usize = 1000;
/// States in a drive's own linear stage.
pub const STAGE_ORDER: usize = 20;
/// The size of any entry of its matrices.
pub const STAGE_ENTRY: f64 = 1e15;
/// Parts in one catalogue.
pub const PARTS: usize = 50_000;
/// Flexible links in one robot.
pub const FLEXIBLE_LINKS: usize = 20;
/// Time steps in a sensor's delay.
pub const DELAY_STEPS: u64 = 1_000_000;
/// Of a linear model: its states, and the steps after which its blocks' rates repeat.
pub const LINEAR_STATES: usize = 1500;
pub const LINEAR_PERIOD: u64 = 1000;
/// The poses of a sweep of margins, times its payloads.
pub const SWEEP_CASES: usize = 100_000;
/// Of a robot under a law or an estimator of the whole arm.
pub const LAW_JOINTS: usize = 100;
/// That are fitted at once.
pub const FITTED: usize = 200;
/// Steps that a task may take, with every round and retry, and the values that its sub-tasks expand to.
pub const TASK_STEPS: usize = 200_000;
pub const TASK_VALUES: usize = 2_000_000;
/// Levels of steps within steps.
pub const TASK_NESTING: usize = 32;
/// Samples of a search for a path.
pub const PATH_BUDGET: usize = 10_000_000;
/// Cells along the longest side of an envelope.
pub const REACH_CELLS: usize = 150;
/// The shortest time step, in seconds.
pub const SHORTEST_STEP: f64 = 1e-6;
/// The longest time step, in seconds.
pub const LONGEST_STEP: f64 = 1.0;
/// Seconds in one run.
pub const DURATION: f64 = 1e7;
/// Steps in one run.
pub const STEPS: u64 = 1_000_000_000;
/// Numbers that one call may return in memory: a batch's result, or the signals of a run.
pub const NUMBERS_IN_MEMORY: usize = 1 << 29;
/// Steps of the simulation that the data of a fit span.
pub const FITTED_STEPS: usize = 2_000_000;
/// Of a camera, and of one whose pixels are signals.
pub const PIXELS: usize = 1 << 24;
pub const PIXEL_SIGNALS: usize = 1 << 14;
/// Of a link each way, and of its jitter, in seconds.
pub const LINK_DELAY: f64 = 10.0;
/// Of the cockpit's server: connections at once, the bytes of a message, and a connection's messages in a second.
pub const CONNECTIONS: usize = 64;
pub const MESSAGE_BYTES: usize = 1 << 16;
pub const MESSAGE_RATE: f64 = 500.0;
/// Of the inputs of a live run.
pub const JOURNAL_BYTES: u64 = 1 << 30;
/// Scenarios that extend one another.
pub const EXTENSIONS: usize = 8;
/// Vehicles in a scenario, and those that USARSim's clients bring at one time.
pub const VEHICLES: usize = 1000;
pub const GUESTS: usize = 64;
/// Beams of one range scanner.
pub const BEAMS: usize = 1 << 18;
/// Cells of a generated maze along each side.
pub const MAZE_CELLS: usize = 60;
/// Cells of a chart of the search area, and of a vehicle's own map.
pub const MAP_CELLS: usize = 1 << 20;
/// Features in the shared store, and points in all of them.
pub const FEATURES: usize = 10_000;
pub const FEATURE_POINTS: usize = 200_000;
/// Of a USARSim client: the bytes of a line, and its lines in a second. Beyond the latter it is made to wait.
pub const LINE_BYTES: usize = 1 << 14;
pub const LINE_RATE: f64 = 2000.0;
/// Of PDDL: levels of brackets, the bindings that grounding tries, and the ground actions that it keeps.
pub const PDDL_NESTING: usize = 100;
pub const GROUNDING_STEPS: usize = 100_000_000;
pub const GROUND_ACTIONS: usize = 2_000_000;
/// States that a search for a plan looks at, unless it is given a budget, and the bytes that it keeps.
pub const PLAN_STATES: usize = 10_000_000;
pub const PLAN_BYTES: usize = 4 << 30;
/// Steps of a query, or of the rules after one change, unless they are given a budget.
pub const LOGIC_STEPS: u64 = 10_000_000;
/// Goals that a query has begun and not finished, with its variables.
pub const LOGIC_CELLS: usize = 8_000_000;
/// Of a term: its levels, with a list counted as one, and its parts.
pub const TERM_DEPTH: usize = 500;
pub const TERM_SIZE: usize = 4_000_000;
/// Bytes in an atom that a query makes.
pub const ATOM_BYTES: usize = 1 << 16;
/// Moves that a look-ahead goes deep.
pub const LOOK_AHEAD_DEPTH: usize = 100;

/// Of one study.
pub const STUDY_CASES: usize = 10_000_000;
pub const STUDY_FACTORS: usize = 100;
/// Of the embedded RTI: connections at once, the bytes of a frame, and those that wait for a federate that does not read.
pub const FEDERATES: usize = 512;
pub const HLA_FRAME_BYTES: usize = 16 << 20;
pub const HLA_BACKLOG_BYTES: usize = 64 << 20;
/// Objects in a federation, and messages that wait for one federate's time.
pub const HLA_OBJECTS: usize = 100_000;
pub const HLA_QUEUE: usize = 1_000_000;
/// Classes and attributes in a FOM, and numbers in one attribute.
pub const FOM_ENTRIES: usize = 20_000;
pub const ATTRIBUTE_NUMBERS: usize = 10_000;
/// Of one scenario: its federates, its processes, and the others that a query gives or a viewer shows.
pub const SCENARIO_FEDERATES: usize = 64;
pub const PROCESSES: usize = 32;
pub const SIGHTINGS: usize = 1000;
/// Values in the queue of a signal that comes over Zenoh.
pub const SIGNAL_QUEUE: usize = 100_000;
