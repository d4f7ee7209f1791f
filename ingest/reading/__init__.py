"""From files to a catalogue of named elements, each described by itself."""
