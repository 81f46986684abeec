//! What lessons and grading need from a session.
