"""What can be told of a program without running it."""
