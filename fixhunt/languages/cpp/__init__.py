"""All that fixhunt knows of C and C++."""
