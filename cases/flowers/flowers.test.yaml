suite: flowers
file: flower_sums.sql

cases:
  - name: sums the measurements
    given:
      garden.flowers: {file: flowers.csv}
    expect: {file: flower_sums.csv}
    compare: {tolerance: 1e-9, key: [id]}

  - name: is exact over NUMERIC
    given:
      garden.flowers:
        file: flowers.csv
        schema: {id: INT64, species: STRING, sepal_length: NUMERIC, sepal_width: NUMERIC, petal_length: NUMERIC, petal_width: NUMERIC}
    expect:
      file: flower_sums.csv
      schema: {total: NUMERIC}
