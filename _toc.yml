format: jb-book
root: index
parts:
  - caption: The method
    chapters:
      - file: graphrcg
  - caption: Results
    chapters:
      - file: notebooks/table1
      - file: notebooks/table2
      - file: notebooks/table3
  - caption: Manual
    chapters:
      - file: usage
      - file: guides
      - file: notebooks/your_data
      - file: data
      - file: protocol
      - file: design
      - file: api
      - file: references
