FROM python:3.13-slim

# Tesseract reads scanned pages, and rclone syncs the documents.
RUN apt-get update \
    && apt-get install -y --no-install-recommends tesseract-ocr tesseract-ocr-tha rclone ca-certificates \
    && rm -rf /var/lib/apt/lists/*

RUN --mount=target=/source pip install --no-cache-dir "/source[mcp,postgres,slack,teams,traces]"

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --create-home --uid 10001 desk && install -d -o desk -m 700 /data /cache /rclone /home/desk/.streamlit
USER desk
WORKDIR /home/desk
ENV POLICYDESK_HOME=/data XDG_CACHE_HOME=/cache RCLONE_CONFIG=/rclone/rclone.conf PYTHONUNBUFFERED=1
VOLUME ["/data", "/cache", "/rclone"]

EXPOSE 8501
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8501, timeout=5); c.request('GET', '/_stcore/health'); assert c.getresponse().status == 200"]
CMD ["policydesk", "serve", "--host", "0.0.0.0", "--no-browser"]
