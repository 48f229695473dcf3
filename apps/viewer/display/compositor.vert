#version 450
// Dear ImGui's vertices, whose positions are in pixels.

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 colour;
layout(push_constant) uniform Target { vec2 corner, size; };

layout(location = 0) out vec2 passed_uv;
layout(location = 1) out vec4 passed_colour;

void main() {
    passed_uv = uv;
    passed_colour = colour;
    gl_Position = vec4(2.0 * (position - corner) / size - 1.0, 0.0, 1.0);
}
