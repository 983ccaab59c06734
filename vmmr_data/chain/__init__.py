"""The stages run one after another: `build`, and `demo` on a site of its own."""
