# One graph for every scenario; docs/architecture.md explains it. Change params.yaml, not this file.
# Each stage is listed after those that it depends on.
stages:
  code:
    desc: List the source files that each stage imports, so that an edit reruns only what it can affect
    cmd: python3 -m pipeline code
    deps: [pipeline, src/segreplay]
    outs: [data/code]

  demo:
    desc: Draw the demo's dataset and web folder, if they are used
    cmd: python3 -m pipeline demo
    deps: [data/code/demo.json]
    params: [dataset.root, source.root]
    outs:
      - data/demo: {cache: false}

  inputs:
    desc: Link to the dataset, the source folder and the captions file, wherever they lie
    cmd: python3 -m pipeline inputs
    deps: [data/code/inputs.json, data/demo/README.txt]
    params: [dataset.root, source.name, source.root, caption.file]
    outs:
      # `persist` keeps DVC from taking this stage from its run cache, which would not restore the links.
      - data/inputs/links.json: {cache: false, persist: true}

  prepare:
    desc: Check every file of the dataset, and split it into the scenario's steps
    cmd: python3 -m pipeline prepare
    deps: [data/code/prepare.json, data/inputs/links.json, data/inputs/dataset]
    params: [dataset, scenario, supervision, method.supervision]
    outs: [data/prepared, data/validation.parquet, data/blocked.safetensors]
    metrics:
      - metrics/dataset.json: {cache: false}

  caption:
    desc: Caption each training photo
    cmd: ${run.launcher} -m pipeline caption
    deps: [data/code/caption.json, data/inputs/captions, data/prepared]
    params: [caption]
    outs: [data/captions.parquet]

  crawl:
    desc: Search the source for the captions, and fetch the results
    cmd: python3 -m pipeline crawl
    deps:
      - data/code/crawl.json
      - data/inputs/source
      - data/prepared
      - data/blocked.safetensors
      - data/captions.parquet
    params: [source, method.queries, method.pick, replay.per_class, replay.queries, replay.new_classes.results]
    outs: [data/crawl.parquet]
    metrics:
      - metrics/crawl.json: {cache: false}

  embed:
    desc: CLIP vectors of the training photos, their captions and the web photos
    cmd: ${run.launcher} -m pipeline embed
    deps: [data/code/embed.json, data/prepared, data/captions.parquet, data/crawl.parquet]
    outs: [data/vectors.parquet, data/web-vectors.parquet]

  names:
    desc: Give web photos to the steps that have class names alone; other steps pass through
    cmd: python3 -m pipeline names
    deps:
      - data/code/names.json
      - data/prepared
      - data/captions.parquet
      - data/crawl.parquet
      - data/web-vectors.parquet
    params: [seed, caption, method.name, replay.new_classes]
    outs: [data/steps, data/fourier.safetensors]

  pca:
    desc: Fit the projections on step 0's vectors
    cmd: python3 -m pipeline pca
    deps: [data/code/pca.json, data/prepared/step0.parquet, data/captions.parquet, data/vectors.parquet]
    params: [replay.pca_dimensions]
    outs: [data/pca.safetensors]

  stats:
    desc: Each step's memory, with the prototype, mean and standard deviation of its classes
    cmd: python3 -m pipeline stats
    deps: [data/code/stats.json, data/steps, data/captions.parquet, data/vectors.parquet, data/pca.safetensors]
    params: [caption]
    outs: [data/memory]

  select:
    desc: Each step's replay set, from the memory of the steps before it
    cmd: python3 -m pipeline select
    deps:
      - data/code/select.json
      - data/memory
      - data/pca.safetensors
      - data/crawl.parquet
      - data/web-vectors.parquet
    params:
      - seed
      - selector
      - caption
      - method.selector
      - method.queries
      - method.pick
      - replay.per_class
      - replay.floor
      - replay.queries
    outs: [data/selection, data/replay]

  base:
    desc: Train step 0 on its masks
    cmd: ${run.launcher} -m pipeline train step0
    deps: [data/code/train.json, data/prepared/step0.parquet]
    params: [seed, model, train, method.family, method.base_loss, method.base_schedule]
    outs: ["data/checkpoints/${scenario.name}/step0.safetensors"]

  evaluate_base:
    cmd: python3 -m pipeline evaluate step0
    deps: [data/code/evaluate.json, data/validation.parquet, "data/checkpoints/${scenario.name}/step0.safetensors"]
    outs: ["data/scores/${scenario.name}/step0.json"]

  train:
    foreach: ${scenario.steps}
    do:
      cmd: ${run.launcher} -m pipeline train ${key}
      deps:
        - data/code/train.json
        - data/steps/${key}.parquet
        - data/replay/${key}.parquet
        - data/checkpoints/${scenario.name}/${item.after}.safetensors
      params: [seed, model, train, method]
      outs: ["data/checkpoints/${scenario.name}/${key}.safetensors"]

  evaluate:
    foreach: ${scenario.steps}
    do:
      cmd: python3 -m pipeline evaluate ${key}
      deps: [data/code/evaluate.json, data/validation.parquet, "data/checkpoints/${scenario.name}/${key}.safetensors"]
      params: [run.evaluate]
      outs: ["data/scores/${scenario.name}/${key}.json"]

  model:
    desc: The model folder, and a credit for each web photo that it learned from
    cmd: python3 -m pipeline model
    deps:
      - data/code/model.json
      - data/checkpoints/${scenario.name}
      - data/memory
      - data/pca.safetensors
      - data/blocked.safetensors
      - data/fourier.safetensors
      - data/crawl.parquet
      - data/replay
    params: [seed, caption, source, selector, replay, method, model, train]
    outs: [data/model, data/attribution.csv]

  report:
    desc: Metrics, plots and the page, which lists the parameters
    cmd: python3 -m pipeline report
    deps: [data/code/report.json, "data/scores/${scenario.name}", data/selection]
    params: [seed, dataset, scenario, supervision, caption, source, selector, replay, method, model, train]
    outs: [data/run.json, data/report.html]
    metrics:
      - metrics/summary.json: {cache: false}
    plots:
      - metrics/plots/miou.json: {cache: false, x: step, y: all, title: mIoU by step}
      - metrics/plots/classes.json: {cache: false, template: bar_horizontal, x: iou, y: class, title: IoU after the last step}
      - metrics/plots/iou.json: {cache: false, template: scatter, x: step, y: iou, title: IoU of each class by step}
      - metrics/plots/replay.json: {cache: false, template: scatter, x: step, y: replayed, title: Photos replayed for each class}
