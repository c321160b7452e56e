//! robsim's task planner, for PDDL.
