"""Brian2 networks. Brian2 itself is imported only when one is built."""
