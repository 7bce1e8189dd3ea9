"""From a flat graph to object code and the tables that wire it up."""
