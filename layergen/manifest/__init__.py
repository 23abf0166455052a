"""The manifest: from YAML to typed models and, with a project's facts, to a Target."""
