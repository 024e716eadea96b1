"""What particular passes do, exactly."""
