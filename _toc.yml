format: jb-book
root: index
parts:
  - caption: The method
    chapters:
      - file: graphrcg
      - file: pddm
  - caption: Verdicts
    chapters:
      - file: notebooks/claims
      - file: notebooks/speed
  - caption: Results
    chapters:
      - file: notebooks/table1
      - file: notebooks/table2
      - file: notebooks/table3
      - file: notebooks/table4
      - file: notebooks/table5
      - file: notebooks/table6
      - file: notebooks/conditioning
      - file: notebooks/figure4
      - file: notebooks/figure5
      - file: notebooks/figure6
      - file: notebooks/figure7
  - caption: Results on cascades
    chapters:
      - file: notebooks/pddm_table1
      - file: notebooks/pddm_table2
      - file: notebooks/pddm_table3
      - file: notebooks/pddm_table4
      - file: notebooks/pddm_table5
  - caption: Manual
    chapters:
      - file: usage
      - file: guides
      - file: steering
      - file: notebooks/your_data
      - file: data
      - file: cascade_data
      - file: protocol
      - file: baselines
      - file: design
      - file: api
      - file: references
