# The words of the default captioner: everyday English, made from no dataset's class list.
# Write each entry as it should stand in a caption. A caption never joins two objects of one family,
# since CLIP's runner-up in a family is nearly always another name for the same thing.
objects:
  people: [a person, a man, a woman, a boy, a girl, a child, a baby, a couple, a family, a group of people,
    a crowd, an old man, an old woman, a bride, a soldier, a police officer, a firefighter, a chef, a doctor,
    a worker, a farmer, a musician, a dancer, a runner, a swimmer, a skier, a surfer, a football player,
    a tennis player, a clown, a hand]
  animals: [a dog, a puppy, a cat, a kitten, a rabbit, a hamster, a mouse, a rat, a horse, a pony, a donkey,
    a cow, a calf, a bull, a sheep, a lamb, a goat, a pig, a llama, a camel, a deer, a moose, a buffalo,
    an antelope, a fox, a wolf, a bear, a polar bear, a panda, a lion, a tiger, a leopard, an elephant,
    a giraffe, a zebra, a rhino, a hippo, a monkey, a gorilla, a kangaroo, a koala, a squirrel, a raccoon,
    a hedgehog, an otter, a seal, a whale, a dolphin, a bird, a sparrow, a robin, a crow, a pigeon, a seagull,
    a duck, a goose, a swan, a chicken, a rooster, a turkey, an eagle, a hawk, an owl, a parrot, a peacock,
    a penguin, a flamingo, a heron, an ostrich, a hummingbird, a woodpecker, a fish, a goldfish, a shark,
    an octopus, a jellyfish, a starfish, a crab, a lobster, a turtle, a frog, a lizard, a snake, a crocodile,
    a dinosaur, an insect, a butterfly, a moth, a bee, a fly, an ant, a beetle, a ladybird, a dragonfly,
    a grasshopper, a caterpillar, a spider, a snail]
  vehicles: [a car, a sports car, a racing car, a vintage car, a police car, a taxi, a jeep, a van, a truck,
    a pickup truck, a fire engine, an ambulance, a bus, a school bus, a double-decker bus, a caravan,
    a trailer, a tractor, an excavator, a bulldozer, a forklift, a tank, a motorcycle, a scooter, a bicycle,
    a mountain bike, a tricycle, a wheelchair, a pram, a cart, a carriage, a wheelbarrow, a sledge, a train,
    a steam train, a freight train, a tram, a cable car, a boat, a sailing boat, a fishing boat,
    a rowing boat, a speedboat, a canoe, a yacht, a ferry, a ship, a cruise ship, a submarine, an airplane,
    a fighter jet, a glider, a helicopter, a drone, a hot-air balloon, a parachute, a rocket, a satellite,
    a wheel, a tyre, an engine, a steering wheel]
  fruit and vegetables: [an apple, a pear, an orange, a lemon, a lime, a banana, grapes, a strawberry,
    raspberries, blueberries, cherries, a peach, a plum, a pineapple, a mango, a kiwi, a watermelon, a melon,
    a coconut, a pomegranate, an avocado, a tomato, a potato, a carrot, an onion, garlic, a pepper, a chilli,
    a cucumber, a lettuce, a cabbage, broccoli, a cauliflower, a pumpkin, an aubergine, corn, peas, beans,
    a mushroom, olives, nuts]
  food: [a meal, bread, a sandwich, a burger, a hot dog, a pizza, french fries, pasta, noodles, rice, soup,
    a salad, sushi, a taco, a curry, a steak, sausages, bacon, an egg, cheese, butter, a cake,
    a birthday cake, a cupcake, a pie, biscuits, a doughnut, a croissant, pancakes, a waffle, an ice cream,
    chocolate, sweets, a lollipop, popcorn, cereal]
  drinks and vessels: [a bottle, a bottle of wine, a bottle of beer, a bottle of water, a can, a jar, a jug,
    a glass, a glass of wine, a glass of beer, a glass of juice, a cocktail, a cup, a mug, a cup of coffee,
    a cup of tea, a teapot, a carton of milk, a flask, a barrel, a bucket, a watering can, a vase]
  kitchenware: [a plate, a bowl, a tray, a fork, a knife, a spoon, chopsticks, a frying pan, a saucepan,
    a chopping board, a kettle, a toaster, a blender, a coffee machine, a microwave, an oven, a stove,
    a fridge, a dishwasher, a sink, a tap, a barbecue]
  furniture: [a chair, an armchair, an office chair, a rocking chair, a deckchair, a stool, a bench, a sofa,
    a table, a dining table, a coffee table, a desk, a bed, a cot, a hammock, a wardrobe, a cupboard,
    a chest of drawers, a shelf, a bookcase, a counter]
  household: [a lamp, a light bulb, a chandelier, a candle, a lantern, a torch, a mirror, a clock,
    a picture frame, a curtain, a rug, a cushion, a pillow, a blanket, a towel, a fireplace, a radiator,
    a fan, a washing machine, a vacuum cleaner, an iron, a sewing machine, a broom, a bin, a basket, a box,
    a toilet, a bathtub, a shower, a toothbrush, a comb, a hair dryer, a razor, soap, lipstick, pills,
    a syringe, a key, a padlock, an aquarium, a cage]
  electronics: [a television, a computer, a computer screen, a laptop, a keyboard, a computer mouse, a printer,
    a tablet, a mobile phone, a telephone, a camera, a projector, a remote control, a game controller,
    a radio, a loudspeaker, headphones, a microphone, a record player, a calculator, a typewriter,
    a circuit board, a cable, a plug, a battery, a robot, a microscope, a telescope, binoculars]
  paper: [a book, a notebook, a newspaper, a magazine, a letter, an envelope, a stamp, a ticket, a receipt,
    a calendar, a map, a globe, a poster, a chart, a page of text, handwriting, a logo, a whiteboard,
    a blackboard, a pen, a pencil, crayons, a ruler, scissors, a stapler, coins, banknotes, a credit card]
  clothes: [a shirt, a T-shirt, a sweater, a jacket, a coat, a suit, a tie, a dress, a skirt, jeans, shorts,
    socks, shoes, boots, trainers, sandals, a hat, a cap, a helmet, a crown, a scarf, gloves, a belt, a mask,
    glasses, sunglasses, a watch, a ring, a necklace, earrings]
  luggage: [a bag, a handbag, a backpack, a suitcase, a wallet, an umbrella, a shopping trolley, a crate,
    a pallet, a shipping container]
  tools: [a hammer, a screwdriver, a spanner, pliers, a saw, a drill, an axe, a shovel, a rake, a ladder,
    a paintbrush, a toolbox, screws, a gear, a chain, a rope, a hose, a pipe, a valve, a machine,
    a lawn mower, a fire extinguisher, an anchor, a sword, a gun, a cannon]
  play: [a ball, a football, a basketball, a tennis ball, a tennis racket, a baseball bat, a golf club,
    a frisbee, a skateboard, a surfboard, a snowboard, skis, ice skates, a dumbbell, a fishing rod, a trophy,
    a medal, a toy, a doll, a teddy bear, building blocks, a jigsaw puzzle, a chessboard, dice, playing cards,
    a kite, a balloon, a gift, a swing, a slide, a Ferris wheel, a roller coaster, a carousel, a tent,
    a snowman, a sandcastle]
  music: [a guitar, a violin, a cello, a harp, a piano, an accordion, drums, a trumpet, a saxophone, a flute,
    a bell]
  plants: [a tree, a pine tree, a palm tree, a Christmas tree, a bush, a hedge, a plant, a houseplant,
    a cactus, a fern, bamboo, a leaf, a branch, a log, moss, wheat, hay, a flower, a bouquet, a rose, a tulip,
    a daisy, a sunflower, an orchid, a lily, a poppy, blossom, a pine cone]
  buildings: [a house, a cottage, a cabin, a shed, a barn, a greenhouse, a building, a skyscraper, a tower,
    a church, a mosque, a temple, a castle, a palace, a ruin, a pyramid, a lighthouse, a windmill,
    a wind turbine, a bridge, a tunnel, a dam, a pier, a crane, a chimney, a roof, a balcony, a door,
    a window, a staircase, an arch, a wall]
  street furniture: [a fence, a gate, a sign, a road sign, a billboard, a traffic light, a traffic cone,
    a street lamp, a fire hydrant, a postbox, a phone box, a parking meter, a fountain, a statue,
    a gravestone, a flag, power lines, solar panels, graffiti]
  nature: [a mountain, hills, a cliff, a volcano, a glacier, a cave, an island, a waterfall, waves, rocks,
    a shell, a feather, a nest, a spider web, footprints, a puddle, a fire, smoke, fireworks, clouds,
    a rainbow, lightning, the sun, the moon, stars, a planet, a landscape]
  marks: [a painting, a pattern, stripes, dots, a circle, a square, a triangle, a star, a heart, an arrow,
    static noise]
scenes: [in a kitchen, in a living room, in a dining room, in a bedroom, in a bathroom, in a hallway,
  in an office, in a classroom, in a library, in a laboratory, in a hospital, in a workshop, in a garage,
  in a factory, in a warehouse, in a shop, in a supermarket, at a market, in a restaurant, in a cafe,
  in a bar, in a hotel, in a museum, in a theatre, on a stage, in a gym, in a stadium, at a party,
  at a wedding, at a concert, at a parade, at a fair, at a race, on a sports field, in a playground,
  in a swimming pool, on a street, on a road, on a motorway, on a pavement, on a dirt track, in a car park,
  in a city, in a village, in a town square, on a building site, at a station, on a railway, at an airport,
  on a runway, in a harbour, in a garden, in a yard, on a terrace, in a park, at a zoo, on a farm,
  in a stable, in a field, in a meadow, on the grass, in a forest, in a jungle, on a branch, on a hill,
  in the mountains, in a desert, on the sand, on a beach, at sea, on a lake, on a river, in the water,
  under water, in the sky, in space, in the snow, in the rain, in the fog, at sunset, at night, on a table,
  on a shelf, on the floor, on a carpet, on a bed, on a wall, by a window, on a white background,
  on a black background, on a plain background]
