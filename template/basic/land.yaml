# yaml-language-server: $schema=node_modules/marchland/schema/world.json
marchland: 1
spaces:
  land:
    bounds: { minX: -40, minY: -40, maxX: 40, maxY: 40 }
    markers:
      - { name: start, x: 0, y: 0 }
    zones:
      # The coins of world.ts appear here.
      - name: meadow
        shape: { kind: circle, x: 0, y: 0, radius: 16 }
      - name: marsh
        shape: { kind: rectangle, x: 18, y: -12, width: 20, height: 24 }
        features:
          fog: { near: 2, far: 14, color: [0.6, 0.68, 0.62] }
