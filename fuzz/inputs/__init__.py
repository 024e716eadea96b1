"""What users hand us: files, RUN lines, pasted commands and plugins."""
