//! robsim's logic: Prolog, forward rules and look-ahead.
