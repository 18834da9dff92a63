# Words for what surrounds objects. CLIP's maps need them: without a word for it, the sea goes to "boat".
background: [ground, land, grass, tree, building, wall, sky, lake, water, river, sea, railway track, road,
  street, pavement, rock, sand, snow, mountain, field, bush, forest, cloud, floor, ceiling, carpet, window,
  door, curtain, fence, bridge, sign, shelf, cupboard, bed, blanket, pillow, lamp, book, picture, keyboard,
  food, plate, platform, house]
templates: ["a photo of a {}.", "a photo of the {}.", "there is a {} in the scene.", "a close-up photo of the {}."]
