
#ifdef WRITES_DISTANCE
layout(location = 0) out float outDistance;
#endif

void main() {
    // A material on both render paths has a cutoff near 1, but casts a shadow from half alpha up.
    if (baseColour(bothUvs).a < min(properties.alphaCutoff, 0.5)) {
        discard;
    }
#ifdef WRITES_DISTANCE
    outDistance = distance(worldPosition, fyrox_lightData.lightPosition);
#endif
}
