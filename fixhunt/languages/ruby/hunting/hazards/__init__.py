"""Ways to bend a Ruby program near its fix. Each gives the whole new program, and none knows a rule."""
