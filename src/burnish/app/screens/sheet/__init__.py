"""The sheet as it was saved, with what was found in it, and the choices that change that."""
