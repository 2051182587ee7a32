# Every run writes metrics.csv, so there is nothing to add.
{}
