"""Where samples come from: problems, their files, and the environments that draw from them."""
