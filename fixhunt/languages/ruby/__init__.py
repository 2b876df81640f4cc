"""All that fixhunt knows of Ruby."""
