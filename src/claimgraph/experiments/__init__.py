"""Compare recipes over folds and seeds."""
