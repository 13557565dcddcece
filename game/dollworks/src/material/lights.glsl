
// One of the scene's lights, as it arrives at the fragment. The engine tells a material nothing of
// a light's intensity or its shadows.
struct Light {
    // The unit vector toward the light.
    vec3 direction;
    vec3 colour;
};

// A directional light has an endless radius.
bool isDirectional(int index) {
    return fyrox_lightsBlock.lightsColorRadius[index].w > 1e30;
}

Light lightAtFragment(int index) {
    vec4 colourAndRadius = fyrox_lightsBlock.lightsColorRadius[index];
    vec3 axis = normalize(fyrox_lightsBlock.lightsDirection[index]);
    Light light = Light(axis, S_SRGBToLinear(colourAndRadius).rgb);
    // `cone` holds the cosines of a spot light's inner and outer half angles, and those are -1 for a
    // point light.
    if (!isDirectional(index)) {
        vec3 toLight = fyrox_lightsBlock.lightsPosition[index] - worldPosition;
        vec2 cone = fyrox_lightsBlock.lightsParameters[index];
        light.direction = normalize(toLight);
        light.colour *= S_LightDistanceAttenuation(length(toLight), colourAndRadius.w);
        light.colour *= cone.y > -0.999 ? smoothstep(cone.y, cone.x, dot(axis, light.direction)) : 1.0;
    }
    return light;
}
