site_name: minitree
site_description: Decision trees in plain Python, to read beside the papers they come from
use_directory_urls: false  # so that the built site also opens from disk

theme:
  name: material
  custom_dir: docs/theme
  font: false  # they would come from Google
  palette: {primary: teal, accent: teal}
  icon: {logo: material/file-tree}
  features: [navigation.sections, navigation.footer, toc.integrate]
extra_css: [manual.css, steps.css]
extra_javascript: [tables.js]

hooks: [docs/hooks.py, docs/playground/building.py, docs/playground/linking.py]
exclude_docs: |
  /*.py
  /theme/
  /walks/
  /playground/**/*.py
  __pycache__

validation:
  omitted_files: warn
  anchors: warn

markdown_extensions:
  - tables
  - toc: {permalink: true, toc_depth: 2}
  - pymdownx.superfences
  - pymdownx.highlight
  - pymdownx.arithmatex: {generic: true}

nav:
  - Home: index.md
  - Playground: playground/index.html
  - 中文入门: zh.md
  - Using it:
      - Tutorial: tutorial.md
      - Textbook examples: textbooks.md
      - Forests and boosting: ensembles.md
      - Homework: homework.md
      - Which criterion when: criteria.md
      - Comparing methods: comparing.md
      - Pictures: pictures.md
      - Write your own criterion: own-criterion.md
      - Using and hosting the playground: playground.md
  - The papers:
      - ANOVA 1.0 and 2.0: papers/anova.md
      - Contribution factor: papers/contribution.md
      - CCPDT: papers/ccpdt.md
      - C4.5 and Weka: papers/c45.md
      - CART and rpart: papers/cart.md
  - Derivations:
      - Sums of squares: derivations/sums-of-squares.md
      - Renumbering the classes: derivations/renumbering.md
      - G, J and other measures: derivations/measures.md
      - Jensen's bound: derivations/jensen.md
      - CCP, Hellinger and Fisher: derivations/imbalance.md
      - CART's two shortcuts: derivations/cart.md
  - Experiments:
      - Running them: experiments/index.md
      - The many-values bias: experiments/bias.md
      - Speed: experiments/speed.md
  - Reference:
      - Command line: reference/command-line.md
      - Python API: reference/api.md
      - Input rules: reference/input.md
      - Model format: reference/model-format.md
      - Limits: reference/limits.md
      - Guide to the source: source.md
      - Changelog: changelog.md
