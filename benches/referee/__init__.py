"""An oracle for orni's plans and pilots. It shares no code with the libraries, and must not come to."""
