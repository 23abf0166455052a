export MODEL_ZOO=/opt/model_zoo
