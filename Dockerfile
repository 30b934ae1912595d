# The full image has compilers, which PyMetis needs on Arm, where it has no wheel.
FROM python:3.12 AS build

COPY pyproject.toml README.md LICENSE /src/
COPY clients /src/clients
COPY migrations /src/migrations
COPY service /src/service
COPY worker /src/worker
RUN python -m venv /opt/consensa && /opt/consensa/bin/pip install --no-cache-dir /src

FROM python:3.12-slim

# libgomp is for the numerical wheels; the rest are for the drawings of older RDKit wheels.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 libexpat1 libxext6 libxrender1 \
    && rm -rf /var/lib/apt/lists/*

COPY --from=build /opt/consensa /opt/consensa

# The install is read-only, so compiled kernels and matplotlib's font list are kept in /cache.
RUN useradd --create-home --uid 10001 consensa && install -d -o consensa /cache
ENV PATH=/opt/consensa/bin:$PATH NUMBA_CACHE_DIR=/cache/numba MPLCONFIGDIR=/cache/matplotlib PYTHONUNBUFFERED=1
USER consensa
WORKDIR /home/consensa

EXPOSE 8000
CMD ["consensa", "serve", "--host", "0.0.0.0", "--port", "8000"]
