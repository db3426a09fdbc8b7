"""Where the library meets the disk: settings files, steps, provenance and the manifest."""
