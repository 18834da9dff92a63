# Every setting of a run; docs/parameters.md explains them. Edit this file and run `dvc repro`,
# or try a value as an experiment: dvc exp run -S selector.n=-1
seed: 0

dataset:
  root: data/demo/dataset  # a dataset folder anywhere on disk; docs/own-data.md has the layouts
  train_split: null  # null: train_aug if there is one, else train
  val_split: null  # null: val
  val_fraction: 0.2  # the share of images held out when the dataset has no validation split
  synonyms: true  # false: describe each class by its name alone

# Replace the whole section with a preset: -S 'scenario=${presets.10-1}'
scenario:
  name: demo
  protocol: overlapped  # overlapped, disjoint, sequential or sequential_masked
  order: dataset  # dataset, reversed, or a list of the class names to learn first
  base: 3  # how many classes step 0 learns, or all
  steps:  # each later step, and how many classes it adds
    step1: {after: step0, classes: 1}
    step2: {after: step1, classes: 1}
    step3: {after: step2, classes: 1}

supervision: tags  # what the steps after 0 get: tags, masks, or names (class names alone)

caption:
  name: vocabulary  # vocabulary (words ranked by CLIP) | file | transformers | openflamingo
  file: null  # for `file`: a CSV with the columns image and caption
  # The rest is for transformers and openflamingo.
  beams: 3
  max_new_tokens: 40
  batch_size: 8
  transformers:
    model: HuggingFaceTB/SmolVLM-256M-Instruct  # a name on the Hugging Face hub, or a folder
    instruction: Write a short caption for this photo.  # only chat models read it
  openflamingo:
    checkpoint: openflamingo/OpenFlamingo-4B-vitl-rpj3b  # a name on the hub, or a .pt file
    language_model: togethercomputer/RedPajama-INCITE-Base-3B-v1
    vision_model: ViT-L-14-quickgelu
    vision_weights: openai
    cross_attention_every: 2
    prompt: An image of

# Where replay images come from. See docs/web.md.
source:
  name: folder  # folder, flickr (needs FLICKR_API_KEY) or wikimedia (needs SEGREPLAY_CONTACT)
  root: data/demo/web  # the photos that `folder` searches
  # The rest is for the web sources. Other licences: by-nd, by-nc, by-nc-sa, by-nc-nd.
  licences: [cc0, public-domain, by, by-sa]
  limits:  # for each reply
    bytes: 10000000
    pixels: 25000000
    seconds: 20
    attempts: 5
  flickr:
    endpoint: https://api.flickr.com/services/rest/
    image_hosts: [staticflickr.com]  # with their subdomains; no other host is asked for a photo
    searches_per_second: 0.95  # Flickr disables a key that passes 3,600 calls an hour
    images_per_second: 4
    megabits_per_second: 25
    connections: 4
    backoff_seconds: 5  # the first wait after a failure; it doubles with each attempt
  wikimedia:
    endpoint: https://commons.wikimedia.org/w/api.php
    image_hosts: [upload.wikimedia.org, thumb.wikimedia.org]
    searches_per_second: 3  # the quota is 200 a minute
    images_per_second: 10
    megabits_per_second: 25  # the most that Wikimedia's robot policy allows, as are 2 connections
    connections: 2
    backoff_seconds: 5

# Which web photos may stand in for the lost training images. See docs/selectors.md.
selector:
  # prototype_image, prototype_text, pca_image, pca_text, image_image, image_text, text_image, text_text,
  # unfiltered, wordnet or adversarial. In a pair, the dataset's side comes first.
  name: prototype_image
  n: null  # prototype and pca selectors accept from mean + n * std; null is the thesis's best
  threshold: null  # the same for the pairs, wordnet and adversarial
  wordnet: thesis  # the filter as the thesis describes it, or as LfW's `code` has it
  core_odds: 100  # adversarial: a web photo this much likelier "dataset" than "web" counts as the dataset's

# What is asked of the source, and how much of it is replayed. See docs/selectors.md.
replay:
  per_class: 100  # photos replayed for each old class, at most; 0 turns replay off
  floor: 0.5  # a class left under this share of its budget is topped up with its best rejects
  pca_dimensions: 100
  queries:
    per_class: 20  # captions asked for each class; a method with `pick: first` asks all
    results: 50  # for each caption; with `pick: first`, 20 at most
    name_results: 200  # for each class name, where names are the queries
  new_classes:  # with `supervision: names`
    results: 200  # for the name, and for each synonym
    fewest: 5  # a class with fewer photos that seem to show it is refused
    photos: 500  # learned from for each class, at most
    confidence: 0.15  # CLIP's zero-shot probability that a photo must reach
    fourier:  # lfw's domain discriminator, in place of `confidence`
      side: 224
      epochs: 10
      threshold: 0.5

# How the steps after 0 learn. Choose one as a whole: -S 'method=${methods.mib}'.
method:
  name: guided
  family: a  # DeepLab's published form: a (v3, stride 16, batch 24) or b (v2, stride 8, batch 4)
  supervision: null  # what the method needs; null follows `supervision`
  selector: null  # what the method needs; null follows selector.name
  queries: captions  # what replay searches with: captions, names or none
  pick: ranked  # ranked: threshold, rank, budget and floor. first: each query's first accepted result
  base_loss: ce  # step 0's loss: ce or bce
  # DeepLab's schedules, for step 0 and for later steps. Units: epochs, iterations, iterations_per_class.
  base_schedule: {length: 30, unit: epochs, encoder_rate: 0.01, decoder_rate: 0.01, final_rate: 0}
  schedule: {length: 30, unit: epochs, encoder_rate: 0.001, decoder_rate: 0.001, final_rate: 0}
  options: {}

# The network. Choose one as a whole: -S 'model=${models.deeplabv3-r50}'.
model:
  name: dinov2-s
  kind: frozen
  weights: facebook/dinov2-small
  side: 448         # the long side, in pixels, at which it predicts
  train_side: 336   # and at which it sees training photos
  width: 256        # of the head

train:
  batch: null  # DeepLab's, over all processes; null is the published 24 (family a) or 4 (family b)
  frozen:
    base_iterations: 1000   # at step 0
    iterations: 150         # at each later step, times the square root of its number of classes
    batch: 32               # photos
    grid: 8                 # of each, grid x grid patches
    rate: 0.002
    weight_decay: 0.05
    dropout: 0.2            # of the features, at step 0 and in guided's later steps
    base_jaccard: 0.5       # the weight of a soft IoU loss beside the cross-entropy, at step 0
  guided:  # see docs/methods.md
    side: 448               # the long side at which CLIP looks for the tagged classes
    doubtful: [0.15, 0.4]   # a patch that scores under these is not the tagged class; over them, it is
    leniency: 0.7           # from 0 to 1: how freely a replay photo's background may become a new class

run:
  launcher: python3  # starts caption, embed and train; for several GPUs: torchrun --nproc-per-node 2
  evaluate: every_step  # or first_and_last, which is faster but gives no curve and no forgetting

# The rest are presets. None is read until it is copied into `scenario`, `method` or `model`.
presets:
  demo:
    name: demo
    protocol: overlapped
    order: dataset
    base: 3
    steps:
      step1: {after: step0, classes: 1}
      step2: {after: step1, classes: 1}
      step3: {after: step2, classes: 1}
  joint:
    name: joint
    protocol: overlapped
    order: dataset
    base: all
    steps: {}
  19-1:
    name: 19-1
    protocol: overlapped
    order: dataset
    base: 19
    steps:
      step1: {after: step0, classes: 1}
  15-5:
    name: 15-5
    protocol: overlapped
    order: dataset
    base: 15
    steps:
      step1: {after: step0, classes: 5}
  15-1:
    name: 15-1
    protocol: overlapped
    order: dataset
    base: 15
    steps:
      step1: {after: step0, classes: 1}
      step2: {after: step1, classes: 1}
      step3: {after: step2, classes: 1}
      step4: {after: step3, classes: 1}
      step5: {after: step4, classes: 1}
  10-10:
    name: 10-10
    protocol: overlapped
    order: dataset
    base: 10
    steps:
      step1: {after: step0, classes: 10}
  10-1:
    name: 10-1
    protocol: overlapped
    order: dataset
    base: 10
    steps:
      step1: {after: step0, classes: 1}
      step2: {after: step1, classes: 1}
      step3: {after: step2, classes: 1}
      step4: {after: step3, classes: 1}
      step5: {after: step4, classes: 1}
      step6: {after: step5, classes: 1}
      step7: {after: step6, classes: 1}
      step8: {after: step7, classes: 1}
      step9: {after: step8, classes: 1}
      step10: {after: step9, classes: 1}

methods:
  guided:  # CLIP and DINOv2 turn tags into label maps.
    name: guided
    family: a
    supervision: null
    selector: null
    queries: captions
    pick: ranked
    base_loss: ce
    base_schedule: {length: 30, unit: epochs, encoder_rate: 0.01, decoder_rate: 0.01, final_rate: 0}
    schedule: {length: 30, unit: epochs, encoder_rate: 0.001, decoder_rate: 0.001, final_rate: 0}
    options: {}
  finetune:  # Cross-entropy on the step's masks, and nothing else.
    name: finetune
    family: a
    supervision: masks
    selector: null
    queries: none
    pick: first
    base_loss: ce
    base_schedule: {length: 30, unit: epochs, encoder_rate: 0.01, decoder_rate: 0.01, final_rate: 0}
    schedule: {length: 30, unit: epochs, encoder_rate: 0.001, decoder_rate: 0.001, final_rate: 0}
    options: {}
  ilt:  # Distillation. The options are the weights of its terms; docs/methods.md lists the variants.
    name: ilt
    family: b
    supervision: masks
    selector: null
    queries: none
    pick: first
    base_loss: ce
    base_schedule: {length: 20000, unit: iterations, encoder_rate: 0.0001, decoder_rate: 0.0001, final_rate: 0.000001}
    schedule: {length: 1000, unit: iterations_per_class, encoder_rate: 0.00005, decoder_rate: 0.00005, final_rate: 0.000001}
    options: {output_kd: 1, renormalised_kd: 0, feature_kd: 0, freeze_encoder: false}
  mib:  # Distillation that allows for the shifting background.
    name: mib
    family: a
    supervision: masks
    selector: null
    queries: none
    pick: first
    base_loss: ce
    base_schedule: {length: 30, unit: epochs, encoder_rate: 0.01, decoder_rate: 0.01, final_rate: 0}
    schedule: {length: 30, unit: epochs, encoder_rate: 0.001, decoder_rate: 0.001, final_rate: 0}
    options: {unbiased_kd: 10}
  recall:  # Replay found by class name, on a frozen encoder.
    name: recall
    family: b
    supervision: masks
    selector: unfiltered
    queries: names
    pick: first
    base_loss: ce
    base_schedule: {length: 1500, unit: iterations_per_class, encoder_rate: 0.0005, decoder_rate: 0.0005, final_rate: 0.000005}
    schedule: {length: 1500, unit: iterations_per_class, encoder_rate: 0.0005, decoder_rate: 0.0005, final_rate: 0.000005}
    options:
      background_inpainting: true
      size_threshold: false
      knowledge_inpainting: null
      helper_schedule: {length: 1000, unit: iterations_per_class, encoder_rate: 0.0002, decoder_rate: 0.0002, final_rate: 0.000002}
  recall_plus:  # RECALL with two filters and a second inpainting.
    name: recall_plus
    family: b
    supervision: masks
    selector: adversarial
    queries: names
    pick: first
    base_loss: ce
    base_schedule: {length: 1500, unit: iterations_per_class, encoder_rate: 0.0005, decoder_rate: 0.0005, final_rate: 0.000005}
    schedule: {length: 1500, unit: iterations_per_class, encoder_rate: 0.0005, decoder_rate: 0.0005, final_rate: 0.000005}
    options:
      background_inpainting: true
      size_threshold: true
      knowledge_inpainting: 0.6  # the share of the step after which it starts
      helper_schedule: {length: 1000, unit: iterations_per_class, encoder_rate: 0.0002, decoder_rate: 0.0002, final_rate: 0.000002}
  wilson:  # A localiser learns from tags. No replay.
    name: wilson
    family: a
    supervision: tags
    selector: null
    queries: none
    pick: first
    base_loss: bce
    base_schedule: {length: 30, unit: epochs, encoder_rate: 0.01, decoder_rate: 0.01, final_rate: 0}
    schedule: {length: 40, unit: epochs, encoder_rate: 0.001, decoder_rate: 0.01, final_rate: 0}
    options: {warm_up: 0.125, alpha: 0.5}
  lfw:  # WILSON with replay found by caption and filtered with WordNet.
    name: lfw
    family: a
    supervision: tags
    selector: wordnet
    queries: captions
    pick: first
    base_loss: bce
    base_schedule: {length: 30, unit: epochs, encoder_rate: 0.01, decoder_rate: 0.01, final_rate: 0}
    schedule: {length: 40, unit: epochs, encoder_rate: 0.001, decoder_rate: 0.01, final_rate: 0}
    options: {warm_up: 0.125, alpha: 0.5}
  thesis:  # LfW with the CLIP selector that selector.name chooses.
    name: thesis
    family: a
    supervision: tags
    selector: null
    queries: captions
    pick: first
    base_loss: bce
    base_schedule: {length: 30, unit: epochs, encoder_rate: 0.01, decoder_rate: 0.01, final_rate: 0}
    schedule: {length: 40, unit: epochs, encoder_rate: 0.001, decoder_rate: 0.01, final_rate: 0}
    options: {warm_up: 0.125, alpha: 0.5}

models:
  dinov2-s:
    name: dinov2-s
    kind: frozen
    weights: facebook/dinov2-small
    side: 448
    train_side: 336
    width: 256
  # backbone: one of timm's ResNets. crop: null is the published 512 (family a) or 321 (family b).
  deeplabv3-r18: {name: deeplabv3-r18, backbone: resnet18.a1_in1k, crop: null}
  deeplabv3-r50: {name: deeplabv3-r50, backbone: resnet50.a1_in1k, crop: null}
  deeplabv3-r101: {name: deeplabv3-r101, backbone: resnet101.a1_in1k, crop: null}
