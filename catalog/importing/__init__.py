"""Files into the catalogue. Everything is read and checked in a scratch DuckDB before PostgreSQL sees any of it."""
