"""Flickr, Wikimedia Commons and their image hosts, as HTTP servers on loopback. See web.FakeWeb."""
