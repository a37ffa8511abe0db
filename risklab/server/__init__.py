"""HTTP routes, middleware, the simulation scheduler and its process pools."""
