"""What every generator needs, whatever the dialect: choices, scopes, graph shapes and profiles."""
