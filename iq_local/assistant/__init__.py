"""The facade that every interface calls, and one module for each workflow behind it."""
