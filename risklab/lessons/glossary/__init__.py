"""Every symbol and term of the course. The entries are declared by the pages that define them."""
