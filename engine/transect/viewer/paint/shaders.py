"""The four GLSL 120 programs. Places are device pixels with y downwards, which is the order of
the rows that are read back."""

_VERTEX = """#version 120
uniform vec2 size;
attribute vec2 place;
attribute vec4 clip;
attribute vec4 colour;
attribute vec4 detail;
varying vec4 v_clip, v_colour, v_detail;
%s
void main() {
    gl_Position = vec4(place / size * 2.0 - 1.0, 0.0, 1.0);
    v_clip = clip;
    v_colour = colour;
    v_detail = detail;
    %s
}
"""

_FRAGMENT = """#version 120
varying vec4 v_clip, v_colour, v_detail;
%s
float inside() {
    vec2 within = step(v_clip.xy, gl_FragCoord.xy) * step(gl_FragCoord.xy, v_clip.zw);
    return within.x * within.y;
}
void main() {
    %s
}
"""

# clip: the tile's inner bounds on the atlas, which is premultiplied. detail: the place on it.
_IMAGE = """
    vec4 texel = texture2D(atlas, clamp(v_detail.xy, v_clip.xy, v_clip.zw));
    gl_FragColor = vec4(texel.rgb / max(texel.a, 1e-4), texel.a);
"""

_POLYGON = "gl_FragColor = vec4(v_colour.rgb, v_colour.a * inside());"

# detail: the distance from the middle, the width, and the distance along a dashed line.
_LINE = """
    float width = v_detail.y;
    float cover = clamp(width * 0.5 + 0.5 - abs(v_detail.x), 0.0, min(width, 1.0));
    float dash = step(mod(v_detail.z / width, 5.3), 3.7);
    gl_FragColor = vec4(v_colour.rgb, v_colour.a * cover * dash * inside());
"""

# detail: the radius, the shape, the edge's colour as one number, and the edge's alpha.
_POINT_VERTEX = """
    gl_PointSize = 2.0 * detail.x + 1.0 + scale;
    v_detail.zw = place;
    v_edge = vec4(mod(floor(detail.z / vec3(65536.0, 256.0, 1.0)), 256.0) / 255.0, detail.w);
"""

_POINT = """
    vec2 away = abs(gl_FragCoord.xy - v_detail.zw);
    float radius = v_detail.x;
    float outside = v_detail.y < 0.5 ? length(away) - radius
        : v_detail.y < 1.5 ? max(away.x, away.y) - radius
        : (away.x + away.y - radius) * 0.7071;
    float fill = clamp(0.5 - outside, 0.0, 1.0) * v_colour.a;
    float edge = clamp(0.35 * scale + 0.5 - abs(outside), 0.0, 0.7 * scale);
    edge = min(edge, 1.0) * v_edge.a;
    float alpha = edge + fill * (1.0 - edge);
    gl_FragColor = vec4(mix(v_colour.rgb, v_edge.rgb, edge / max(alpha, 1e-4)), alpha * inside());
"""
_POINT_NAMES = "uniform float scale;\nvarying vec4 v_edge;"

PROGRAMS = {
    "images": (_VERTEX % ("", ""), _FRAGMENT % ("uniform sampler2D atlas;", _IMAGE)),
    "polygons": (_VERTEX % ("", ""), _FRAGMENT % ("", _POLYGON)),
    "lines": (_VERTEX % ("", ""), _FRAGMENT % ("", _LINE)),
    "points": (_VERTEX % (_POINT_NAMES, _POINT_VERTEX), _FRAGMENT % (_POINT_NAMES, _POINT)),
}
