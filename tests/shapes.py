"""Regions for tests."""

from annotation.regions.geometry import from_geojson


def polygon(*rings):
    return {"type": "Polygon", "coordinates": [[*map(list, ring), list(ring[0])] for ring in rings]}


def corners(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def region(tag="cow", bounds=(10, 10, 50, 50), **more):
    return {"tag": tag, "geometry": polygon(corners(*bounds)), **more}


def summary(regions):
    """Each region's word and bounds, in order."""
    return sorted((each["tag"], from_geojson(each["geometry"]).bounds) for each in regions)
