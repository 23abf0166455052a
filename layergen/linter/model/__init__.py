"""What a recipe would unpack, install and package, without a build. Rules are silent where it does not know."""
