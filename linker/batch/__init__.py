"""Running a linker over files, tables and frames, in one process or many."""
