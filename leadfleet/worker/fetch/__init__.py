"""Reading a site politely and safely: one file for each rule."""
