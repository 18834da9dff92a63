"""Where stand-in photos come from: a folder, Flickr or Wikimedia Commons."""
