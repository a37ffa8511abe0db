# Any Debian-like base with the Python of .python-version and its venv module will do.
ARG BASE=python:3.14-slim
FROM ${BASE}

RUN python3 -m venv /opt/risklab && useradd --uid 10001 --no-create-home --home-dir /tmp risklab
ENV PATH=/opt/risklab/bin:$PATH

COPY requirements.txt /opt/risklab/
RUN pip install --quiet --no-cache-dir --only-binary :all: -r /opt/risklab/requirements.txt

COPY . /tmp/source
RUN pip install --quiet --no-cache-dir --no-deps /tmp/source \
    && install -m 755 /tmp/source/deploy/container.sh /usr/local/bin/container \
    && rm -r /tmp/source \
    && container compile

ENV HOME=/tmp PORT=8501 HOST=0.0.0.0 URL_PREFIX=
USER 10001
WORKDIR /tmp
EXPOSE 8501
HEALTHCHECK --interval=10s --timeout=10s --start-period=3m CMD ["container", "health"]
ENTRYPOINT ["container"]
CMD ["serve"]
