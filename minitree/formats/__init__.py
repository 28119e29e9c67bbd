"""Import paths that pickles of release 207bb77 refer to. The package does not use them."""
