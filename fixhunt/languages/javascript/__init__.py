"""All that fixhunt knows of JavaScript and TypeScript."""
