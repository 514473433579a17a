FROM python:3.11-slim-bookworm

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 \
    ANNOR_HOME=/data ANNOR_CACHE=/models/graphs HF_HOME=/models/huggingface

# The locked dependencies come first, so that a change to the code does not install them again.
COPY requirements.txt /source/
RUN pip install -r /source/requirements.txt
COPY . /source
RUN pip install -c /source/requirements-dev.txt '/source[servers]'

RUN useradd --create-home --uid 1000 annor && install -d -o annor -g annor -m 700 /data /models
USER annor
WORKDIR /data
VOLUME /data /models
EXPOSE 8000
CMD ["annor", "serve", "--host", "0.0.0.0"]
