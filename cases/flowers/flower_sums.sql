CREATE OR REPLACE TABLE garden.flower_sums AS
SELECT id, species, sepal_length + sepal_width + petal_length + petal_width AS total
FROM garden.flowers
