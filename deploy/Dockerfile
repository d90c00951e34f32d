# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim-bookworm

# Fonts for the text in SVG pictures.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home enrich \
    && install -d -o enrich -m 700 /data /models

# Dependencies first, so that a change of code does not download PyTorch again.
COPY requirements.txt /source/
RUN pip install --no-cache-dir -r /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source

USER 1000
ENV ENRICH_DATA_DIR=/data HF_HOME=/models PYTHONUNBUFFERED=1
# On a GPU, PyTorch would compile some kernels with Triton, which needs a C compiler. It has built-in ones too.
ENV TORCH_DISABLE_NATIVE_JIT=1
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["enrich"]
CMD ["start", "--host", "0.0.0.0", "--no-demo"]
