"""Controls, typed settings, lessons and their links."""
